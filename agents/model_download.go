package agents

import "signoff/agents/llm"

// Download is the state of the latest model download. Its zero value means there was none.
type Download struct {
	Model string
	llm.Progress
	Active bool
	Error  string
}

// Download returns the state of the latest download; TopicModels tells of changes.
func (e *Engine) Download() Download {
	e.models.mu.Lock()
	defer e.models.mu.Unlock()
	return e.models.download
}

// Pull starts downloading a model, named SERVER:NAME. One download runs at a time.
func (e *Engine) Pull(model string) error {
	server, name, err := e.setup.Load().server(model)
	if err != nil {
		return err
	}
	installer, ok := server.(llm.Installer)
	if !ok {
		return Refuse(ErrInvalid, "only Ollama servers download models: install %s on its server", name)
	}
	e.models.mu.Lock()
	defer e.models.mu.Unlock()
	if current := e.models.download; current.Active {
		return Refuse(ErrConflict, "%s is still downloading: wait for it to finish", current.Model)
	}
	if !e.inBackground(func() { e.download(installer, model, name) }) {
		return Refuse(ErrConflict, "Signoff is stopping: download the model once it is back")
	}
	e.models.download = Download{Model: model, Progress: llm.Progress{Status: "starting"}, Active: true}
	e.Publish(TopicModels)
	return nil
}

func (e *Engine) download(installer llm.Installer, model, name string) {
	state := Download{Model: model, Active: true}
	report := func() {
		e.models.mu.Lock()
		e.models.download = state
		e.models.mu.Unlock()
		e.Publish(TopicModels)
	}
	for progress, err := range installer.Pull(e.working, name) {
		if err != nil {
			state.Error = err.Error()
			break
		}
		state.Progress = progress
		report()
	}
	e.SurveyModels(e.working)
	state.Active = false
	report()
	e.preload()
}
