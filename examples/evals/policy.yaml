version: 1
extends: balanced
tools:
  allow: [deploy, get_customer]
rules:
  - id: no-production
    decision: deny
    when: { tool: deploy, args: { env: { equals: production } } }
# Both models are scripted, so the example runs offline. Name real ones, such as ollama:qwen3, to test them.
agents:
  analyst:
    tools: [calculate]
    model:
      script:
        - calls: [{ tool: calculate, args: { expression: 6*7 } }]
        - It is {{result}}.
  judge:
    model: { script: [PASS] }
