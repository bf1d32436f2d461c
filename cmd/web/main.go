// Command web is Signoff: with no subcommand it serves the app.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"

	"signoff/handlers"
)

// flags are taken by every subcommand.
type flags struct {
	Addr      string `default:"${addr}" help:"Address to listen on."`
	Data      string `default:"~/.signoff" type:"path" help:"Folder of the database, the owner's token and config.yaml."`
	Config    string `type:"path" placeholder:"FILE" help:"The operator's configuration. Default: config.yaml in the data folder, if present."`
	Project   string `default:"." type:"path" help:"Folder whose .signoff holds agents, workflows and skills."`
	Workspace string `type:"path" placeholder:"FOLDER" help:"The only folder that file tools reach. Default: workspace in the data folder."`
	Model     string `placeholder:"SERVER:NAME" help:"The default model. Default: ollama:llama3.1:8b, or else an installed chat model."`
	Database  string `placeholder:"URL" help:"A postgres:// URL, which several nodes may share. Default: SQLite in the data folder."`
	PublicURL string `name:"public-url" placeholder:"URL" help:"Where people reach Signoff, if not at --addr."`

	LogFormat        string     `default:"text" enum:"text,json" help:"Form of the log on standard error: text or json."`
	LogLevel         slog.Level `default:"info" placeholder:"LEVEL" help:"The least that is logged: debug, info (the default), warn or error."`
	MaxSockets       uint16     `default:"${sockets}" help:"The most live pages."`
	MaxPersonSockets uint16     `default:"${person_sockets}" help:"The most live pages of one person."`
}

type commandLine struct {
	Flags flags `embed:""`

	Serve      serveCommand          `cmd:"" default:"1" help:"Serve the app (the default)."`
	Login      loginCommand          `cmd:"" help:"Print a link that signs the owner in."`
	Check      checkCommand          `cmd:"" help:"Validate the configuration and the definitions."`
	Ask        askCommand            `cmd:"" help:"Send a message to an agent."`
	Run        runCommand            `cmd:"" help:"Run a workflow."`
	Approvals  approvalsCommand      `cmd:"" help:"List the open cards, or decide one."`
	Schema     schemaCommand         `cmd:"" help:"Print the JSON Schema of agent or workflow files, for editors."`
	Backup     backupCommand         `cmd:"" help:"Copy the data folder, even while Signoff serves."`
	Copy       copyCommand           `cmd:"" help:"Copy a stopped SQLite installation to the PostgreSQL database of --database."`
	Eval       evalCommand           `cmd:"" help:"Measure how often a model gets tasks right."`
	Completion completion.Completion `cmd:"" help:"Print how to set up completion in a shell."`
	Version    versionCommand        `cmd:"" help:"Print the version."`
}

func main() {
	runtime.MemProfileRate = 0 // nothing reads the heap profile
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	var line commandLine
	parser := kong.Must(&line, kong.Name("signoff"), kong.Description("AI agents that act only with your sign-off."),
		kong.DefaultEnvars("SIGNOFF"), kong.Vars{"addr": defaultAddr},
		kong.Vars{"sockets": strconv.Itoa(handlers.DefaultMaxSockets), "person_sockets": strconv.Itoa(handlers.DefaultMaxPersonSockets)}, kong.BindTo(ctx, (*context.Context)(nil)))
	completion.Register(parser)
	chosen, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	chosen.FatalIfErrorf(os.Unsetenv("SIGNOFF_DATABASE")) // no program that Signoff starts may inherit the password
	if chosen.Command() != "serve" && line.Flags.LogLevel == slog.LevelInfo {
		line.Flags.LogLevel = slog.LevelWarn // these tell their own progress
	}
	slog.SetDefault(line.Flags.logger())
	chosen.FatalIfErrorf(chosen.Run(&line.Flags))
}

// version is set when a release is built.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Println("signoff", cmp.Or(version, info.Main.Version))
	return err
}

func (f *flags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
