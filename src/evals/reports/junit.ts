import type { EvalReport, SuiteResult } from '../suites/api.ts';
import { snapshotFaults } from './wording.ts';
import { attributes, xmlText } from './xml.ts';

interface TestCase {
  name: string;
  line?: number | undefined;
  seconds: number;
  outcome: string;
  failures: string[];
  isKnown?: boolean;
}

/** JUnit XML, which fails just when the run does: a failure that the baseline knows is skipped, and a snapshot is a test. */
export function toJUnit({ suites, time, updated }: EvalReport): string {
  const listed = suites.map((suite) => ({ suite, tests: testsOf(suite, updated) }));
  const lines = listed.flatMap(({ suite, tests }) => [
    `  <testsuite${attributes({ name: suite.name, ...countsOf(tests), timestamp: time.slice(0, 19) })}>`,
    ...tests.map((test) => testCase(test, suite)),
    '  </testsuite>',
  ]);
  const { skipped: _, ...counts } = countsOf(listed.flatMap(({ tests }) => tests));
  const root = `<testsuites${attributes({ name: 'sallyport eval', ...counts })}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...lines, '</testsuites>', ''].join('\n');
}

function testsOf(suite: SuiteResult, updated: boolean): TestCase[] {
  const known = new Set(suite.baseline?.known);
  const isAccepted = updated && suite.baseline !== undefined;
  const tests: TestCase[] = suite.cases.map((one) => ({ ...one, isKnown: isAccepted || known.has(one.name) }));
  if (suite.snapshot)
    tests.push({ name: '(snapshot)', seconds: 0, outcome: 'snapshot', failures: updated ? [] : snapshotFaults(suite) });
  return tests;
}

function countsOf(tests: TestCase[]): Record<string, string | number> {
  const failed = tests.filter(({ failures }) => failures.length > 0);
  const skipped = failed.filter(({ isKnown }) => isKnown).length;
  const time = tests.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return { tests: tests.length, failures: failed.length - skipped, errors: 0, skipped, time };
}

function testCase({ name, line, seconds, outcome, failures, isKnown }: TestCase, suite: SuiteResult): string {
  const start = `    <testcase${attributes({ name, classname: suite.name, file: suite.file, line, time: seconds.toFixed(3) })}`;
  const [message] = failures;
  if (message === undefined) return `${start}/>`;
  const body = isKnown
    ? `<skipped${attributes({ message: `It fails in the baseline too. ${message}` })}/>`
    : `<failure${attributes({ type: outcome, message })}>${failures.map(xmlText).join('\n')}</failure>`;
  return `${start}>\n      ${body}\n    </testcase>`;
}
