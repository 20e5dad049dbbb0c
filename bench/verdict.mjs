import { agentCommands } from './accuracy.mjs';
import { heading, ms, quantile, row, timed } from './report.mjs';

const SAMPLE = 2000;

export async function verdict({ data, clean, guardsFor }) {
  heading('Warm verdict (shell-agent.jsonl)');
  const all = agentCommands(data, clean);
  if (!all) return;
  const commands = all.filter((_, index) => index % Math.ceil(all.length / SAMPLE) === 0);
  const { check, peerStops } = await guardsFor(clean);
  for (const command of commands) await Promise.all([check(command), peerStops(command)]);
  const timesOf = async (...guards) => {
    const times = guards.map(() => []);
    for (const command of commands)
      for (const [index, guard] of guards.entries()) times[index].push((await timed(() => guard(command))).elapsed);
    return times;
  };
  // Taking turns is the harder test for the quicker guard: the other empties the processor's caches before each call.
  report('taking turns', await timesOf(check, peerStops));
  report('each on its own', [...(await timesOf(check)), ...(await timesOf(peerStops))]);
}

function report(how, [ours, theirs]) {
  row(`${how}: median`, ms(quantile(ours, 0.5)), ms(quantile(theirs, 0.5)));
  row(`${how}: 99th percentile`, ms(quantile(ours, 0.99)), ms(quantile(theirs, 0.99)));
  row(`${how}: times faster at the median`, (quantile(theirs, 0.5) / quantile(ours, 0.5)).toFixed(1));
}
