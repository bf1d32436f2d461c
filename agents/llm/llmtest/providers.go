package llmtest

// Provider is a mock of a hosted provider. It refuses what that provider is reported to refuse, in its words.
type Provider struct {
	// Name says which provider and models it stands for, and API is the api of its entry in the configuration.
	Name, API string
	// ReturnsThinking reports that a reply's thinking must reach the script again with that reply.
	ReturnsThinking bool

	rules []rule
	// window is the key of a model's window in the list, and owner its owned_by. Either may be empty.
	window, owner string
	// thinking is the field of a chat completion that carries it.
	thinking                                string
	signsCalls, errorsInList, alsoResponses bool
}

// Providers lists the mocks.
func Providers() []Provider {
	const defaultTemperature = "Unsupported value: 'temperature' does not support 0 with this model."
	openAI := []rule{noTemperature(defaultTemperature), atMost128Tools, openAISchemas, usualCalls}
	chat := append([]rule{noMaxTokens, toolsWithoutReasoning}, openAI...)
	claude := []rule{
		noTemperature("`temperature` is deprecated for this model."), claudeSchemas, claudeFormat, usualCalls,
	}
	return []Provider{
		{Name: "OpenAI chat", API: "openai", rules: chat},
		{
			Name: "OpenAI always reasoning", API: "openai", ReturnsThinking: true, alsoResponses: true,
			rules: append([]rule{alwaysReasons}, chat...),
		},
		{Name: "OpenAI Responses", API: "openai-responses", ReturnsThinking: true, rules: openAI},
		{Name: "Anthropic", API: "anthropic", ReturnsThinking: true, window: anthropicWindow, rules: claude},
		{
			Name: "Anthropic compatible", API: "openai", window: anthropicWindow,
			rules: append([]rule{strictFormat}, claude...),
		},
		{
			Name: "DeepSeek", API: "openai", ReturnsThinking: true, thinking: "reasoning_content", rules: []rule{
				jsonModeOnly, atMost128Tools, openAISchemas,
				reasoningBack("The `reasoning_content` in the thinking mode must be passed back to the API."),
			},
		},
		{
			Name: "Kimi", API: "openai", ReturnsThinking: true, thinking: "reasoning_content", window: "context_length",
			rules: []rule{
				noTemperature("invalid temperature: only 1 is allowed for this model"),
				reasoningBack("thinking is enabled but reasoning_content is missing in assistant tool call message"),
			},
		},
		{Name: "Gemini 2.5", API: "openai", errorsInList: true, rules: []rule{noFormatWithTools, geminiSchemas}},
		{
			Name: "Gemini 3", API: "openai", errorsInList: true, signsCalls: true,
			rules: []rule{signedCalls, geminiSchemas},
		},
		{
			Name: "Mistral", API: "openai", thinking: "content", window: "max_context_length",
			rules: []rule{noStreamOptions, mistralMessages},
		},
	}
}
