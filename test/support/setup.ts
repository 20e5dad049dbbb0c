import fc from 'fast-check';

fc.configureGlobal({ seed: 20261225, numRuns: 200 });
// No test may see, or write to, the state of whoever runs it.
process.env.HOME = '/nonexistent/home';
process.env.SALLYPORT_HOME = '/dev/null/sallyport';
