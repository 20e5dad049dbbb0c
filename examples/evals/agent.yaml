name: agent
agent: analyst
cases:
  - input: What is 6 times 7?
    expected:
      answer: { contains: 42 }
      tools: { called: calculate, notCalled: write_file }
      steps: { max: 2 }
      judge: It gives the number, and nothing that was not asked for.
