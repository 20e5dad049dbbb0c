import fc from 'fast-check';

// The time limit only ends the shrinking of a failure, which can otherwise go on for hours.
fc.configureGlobal({ seed: 20261225, numRuns: 200, interruptAfterTimeLimit: 60_000 });
// No test may see, or write to, the state of whoever runs it.
process.env.HOME = '/nonexistent/home';
process.env.SALLYPORT_HOME = '/dev/null/sallyport';
