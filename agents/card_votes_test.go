package agents_test

import (
	"errors"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/audit"
	"signoff/agents/policy"
)

func TestWhoeverMayNotApproveMayNotRetry(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("write", policy.Terms{NoSelfApproval: true}))
	r := w.chat("write a", calls(`write {"name":"a"}`))
	begun := w.hang()
	w.ok(w.vote(w.card(r), "bo", approval))
	<-begun
	w.restart()
	card, retry := w.card(w.settle(r.ID)), agents.Decision{Verdict: agents.Retry}
	w.wantRefused(w.vote(card, "ada", retry), agents.ErrForbidden, "self-approval")
	w.ok(w.vote(card, "bo", retry))
	w.settle(r.ID)
	w.wantRan("write a", "write a")
}

func TestAnEditorStaysBarredWhenThePlanIsRetried(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("scale", policy.Terms{NoSelfApproval: true}))
	r := w.plan("write a and scale to 10", calls(`write {"name":"a"}`, `scale {"replicas":10}`))
	w.ok(w.vote(r.Steps[1].Card, "bo", withArgs(agents.Edit, `{"replicas":3}`)))
	for range 2 {
		w.failCalls(errors.New("the disk is full"))
		r = w.retry(w.decide(w.card(w.settle(r.ID)), agents.Approve))
		w.equal(r.Steps[1].Args, `{"replicas":3}`)
		w.wantRefused(w.vote(r.Steps[1].Card, "bo", approval), agents.ErrForbidden, "self-approval")
	}
}

func TestARetryNeedsTheQuorumOfItsCall(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("write", policy.Terms{Approvers: 2, Expires: time.Hour}))
	r := w.chat("write a", calls(`write {"name":"a"}`))
	begun := w.hang()
	w.ok(errors.Join(w.vote(w.card(r), "bo", approval), w.vote(w.card(r), "cy", approval)))
	<-begun
	w.restart()
	card, retry := w.card(w.settle(r.ID)), agents.Decision{Verdict: agents.Retry}
	w.ok(w.vote(card, "bo", retry))
	w.wantRefused(w.vote(card, "bo", retry), agents.ErrConflict, "2 different people")
	w.restart()
	w.wantStates(w.settle(r.ID), "waiting: unknown")
	w.wantRan("write a")

	w.ok(w.vote(card, "di", retry))
	var decided []string
	for _, d := range audit.Of(w.settle(r.ID))[0].Decisions() {
		decided = append(decided, d.By+" "+string(d.Verdict))
	}
	w.equal(decided, "[bo approve cy approve bo retry di retry]")
	w.wantRan("write a", "write a")
}
