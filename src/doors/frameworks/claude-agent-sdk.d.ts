// The SDK brings a whole program with it, so the build does without it. Users get its real type, as a test shows.
declare module '@anthropic-ai/claude-agent-sdk' {
  export type Options = object;
}
