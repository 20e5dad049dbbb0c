# Only its types are needed, so its program is left out.
npm install --prefix "$scratch/claude-agent-sdk" --ignore-scripts --omit=optional @anthropic-ai/claude-agent-sdk@0.3.358
export SALLYPORT_TEST_CLAUDE_SDK="$scratch/claude-agent-sdk"
