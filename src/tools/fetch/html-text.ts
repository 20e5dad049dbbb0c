import { setImmediate as giveWay } from 'node:timers/promises';
import { parseUrl } from '../../inspect/urls.ts';
import { type HtmlElement, type HtmlEvent, htmlEvents, LINES, PARAGRAPHS } from './html-elements.ts';

const LINK_CHARS = 2000;
const MOST_INDENT = 8;
/** A main part with less is only a frame, and the content is elsewhere. */
const MAIN_CHARS = 200;
/** A large page takes seconds, during which other calls must go on. */
const EVENTS_AT_A_TIME = 5000;

/** Collects text. Breaks and prefixes wait for the next word, so an empty element leaves no trace. */
class Writer {
  readonly parts: string[] = [];
  breaks = 0;
  gap = '';
  prefix = '';

  breakLine(count: number): void {
    // A bullet stays with its first paragraph.
    if (this.prefix === '') this.breaks = Math.max(this.breaks, count);
  }

  write(text: string): void {
    const before = this.parts.length === 0 ? '' : this.breaks > 0 ? '\n'.repeat(this.breaks) : this.gap;
    this.parts.push(before + this.prefix + text);
    [this.breaks, this.gap, this.prefix] = [0, '', ''];
  }

  words(text: string): void {
    const plain = text.replace(/\s+/g, ' ').replaceAll('\u00ad', '');
    if (plain.startsWith(' ')) this.gap ||= ' ';
    if (plain.trim() === '') return;
    this.write(plain.trim());
    if (plain.endsWith(' ')) this.gap = ' ';
  }
}

/** What a reader would see of a page, as plain Markdown: its main part if it marks one, or else all of it. */
export async function readableText(
  html: string,
  url: URL,
  signal?: AbortSignal,
): Promise<{ title: string; text: string }> {
  const out = new Writer();
  const lists: { next: number | undefined }[] = [];
  /** Where the text of each open element begins. */
  const starts: number[] = [];
  const main = { from: Number.POSITIVE_INFINITY, to: 0 };
  let [title, base, cells, linkRoom] = ['', url.href, 0, 2 * html.length + 10 * LINK_CHARS];
  let code: { element: HtmlElement; text: string; isMidLine?: boolean } | undefined;
  let [drawings, openCells] = [0, 0];

  function linkTo(href = '#'): string | undefined {
    if (href.startsWith('#') || linkRoom < 0) return undefined;
    linkRoom -= base.length + href.length;
    const target = URL.canParse(href, base) ? new URL(href, base).href : '';
    return /^(https?|mailto):/.test(target) && target.length <= LINK_CHARS ? target.replaceAll(')', '%29') : undefined;
  }

  function start(element: HtmlElement): void {
    const { name, attributes } = element;
    starts.push(out.parts.length);
    separate(name);
    const list = lists.at(-1);
    const alt = name === 'img' && attributes.get('alt')?.trim();
    if (/^h[1-6]$/.test(name)) out.prefix = `${'#'.repeat(Number(name[1]))} `;
    else if (name === 'pre') code = { element, text: '' };
    else if (name === 'br') out.breaks = Math.min(out.breaks + 1, 2);
    else if (name === 'ul') lists.push({ next: undefined });
    else if (name === 'ol') lists.push({ next: Number.parseInt(attributes.get('start') ?? '', 10) || 1 });
    else if (name === 'li')
      out.prefix = `${'  '.repeat(Math.min(Math.max(lists.length - 1, 0), MOST_INDENT))}${list?.next === undefined ? '-' : `${list.next++}.`} `;
    else if (name === 'blockquote') out.prefix = '> ';
    else if (name === 'tr') cells = 0;
    else if ((name === 'td' || name === 'th') && cells++ > 0) out.words(' | ');
    else if (name === 'sup') out.prefix += '^';
    else if (name === 'button' || name === 'label') out.words(' ');
    else if (alt) out.words(` ${alt} `);
  }

  function end(element: HtmlElement): void {
    const { name, attributes } = element;
    const from = starts.pop() ?? out.parts.length;
    const wrap = (before: string, after: string): void => {
      if (from === out.parts.length) return;
      out.parts[from] = out.parts[from]?.replace(/^\s*(?:(?:#+|[->]|\d+\.) )?/, (lead) => lead + before) ?? '';
      out.parts.push(after);
    };
    const target = name === 'a' && linkTo(attributes.get('href'));
    if (target) wrap('[', `](${target})`);
    if (name === 'code' && out.parts.at(-1) !== '`') wrap('`', '`');
    if (name === 'ul' || name === 'ol') lists.pop();
    if (/^(h[1-6]|li|blockquote|sup)$/.test(name)) out.prefix = '';
    if (name === 'main' || attributes.get('role') === 'main')
      Object.assign(main, { from: Math.min(main.from, from), to: out.parts.length });
    separate(name);
  }

  function separate(name: string): void {
    // A row stays on one line, though each of its cells holds a paragraph.
    if (name === 'p' && openCells > 0) out.words(' ');
    else if (PARAGRAPHS.has(name)) out.breakLine(lists.length > 0 ? 1 : 2);
    else if (LINES.has(name)) out.breakLine(1);
  }

  function take(event: HtmlEvent): void {
    const { kind, element } = event;
    if (element?.name === 'svg' && kind !== 'text') drawings += kind === 'start' ? 1 : -1;
    if (kind === 'text' && element?.name === 'title' && drawings === 0)
      title ||= event.text.replace(/\s+/g, ' ').trim();
    if (kind === 'start' && element.name === 'base' && base === url.href)
      base = parseUrl(linkTo(element.attributes.get('href')) ?? '')?.href ?? base;
    if (element?.isHidden) return;
    if (kind !== 'text' && /^t[dh]$/.test(element.name)) openCells += kind === 'start' ? 1 : -1;
    if (code && code.element === element && kind === 'end') {
      const lines = code.text.replaceAll('\r\n', '\n').replace(/^\n+/, '').trimEnd();
      if (lines) out.write(`\`\`\`\n${lines}\n\`\`\``);
      code = undefined;
    }
    if (code) {
      const endsLine = kind === 'end' && (element.name === 'br' || (element.name === 'div' && code.isMidLine));
      const added = kind === 'text' ? event.text : endsLine ? '\n' : '';
      if (added) Object.assign(code, { text: code.text + added, isMidLine: !added.endsWith('\n') });
    } else if (kind === 'text') out.words(event.text);
    else (kind === 'start' ? start : end)(element);
  }

  let taken = 0;
  for (const event of htmlEvents(html)) {
    take(event);
    if (++taken % EVENTS_AT_A_TIME > 0) continue;
    await giveWay();
    signal?.throwIfAborted();
  }
  const mainText = out.parts.slice(main.from, main.to).join('').trim();
  return { title, text: mainText.length >= MAIN_CHARS ? mainText : out.parts.join('') };
}
