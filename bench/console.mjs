// The console in Chromium, on a store that is already full: from a change of address until the view is painted.
import { launchBrowser, whyNoBrowser } from '../test/support/browser.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { serveProcess } from '../test/support/service.mjs';
import { ms, quantile, row } from './report.mjs';

const TURNS = 5;

/** Runs in the page. A view with no row, as after an error, is not a result. */
async function timeView(address) {
  const visit = async (hash) => {
    const changed = new Promise((resolve) => addEventListener('hashchange', resolve, { once: true }));
    location.hash = hash;
    await changed;
    do await new Promise(requestAnimationFrame);
    while (document.querySelector('[aria-busy]'));
    await new Promise(requestAnimationFrame);
  };
  await visit('#/playground');
  const start = performance.now();
  await visit(address);
  const main = document.querySelector('main');
  if (main.querySelector('[role=alert]') || !main.querySelector('[data-item], article'))
    throw new Error(`${address} shows: ${main.textContent}`);
  return performance.now() - start;
}

async function measure(page, signInLink) {
  await page.goto(signInLink);
  await page.getByText('Nothing is waiting').waitFor();
  const linkIn = async (address, selector) => {
    await page.evaluate(timeView, address);
    return page.locator(selector).first().getAttribute('href');
  };
  const views = {
    'audit, last 24 hours': '#/audit',
    'audit, last 30 days': '#/audit?range=30d',
    'audit, all time': '#/audit?range=all',
    'audit, all time, second page': await linkIn('#/audit?range=all', '.pager a'),
    'audit, all time, by rule glob': '#/audit?range=all&rule=git.*',
    'audit, all time, denied, by tool and user': '#/audit?range=all&decision=deny&tool=bash&user=user1',
    'one call': await linkIn('#/audit', '[data-item]'),
    runs: '#/runs',
    "a run's timeline": await linkIn('#/runs', '[data-item]'),
  };
  row(`the console, ${TURNS} times each`, 'median', 'slowest');
  for (const [name, address] of Object.entries(views)) {
    const times = [];
    for (let turn = 0; turn < TURNS; turn++) times.push(await page.evaluate(timeView, address));
    row(name, ms(quantile(times, 0.5)), ms(Math.max(...times)));
  }
}

export async function consoleViews(location) {
  if (whyNoBrowser) return console.log(`  not run in the console: ${whyNoBrowser}`);
  const scratch = createScratch();
  const server = await serveProcess({ ...scratch, env: { ...scratch.env, SALLYPORT_STORE: location } });
  let browser;
  try {
    browser = await launchBrowser();
    await measure(await (await browser.newContext()).newPage(), server.signInLink);
  } finally {
    await browser?.close();
    await server.stop();
    scratch.remove();
  }
}
