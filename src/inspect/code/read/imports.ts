import type { Token } from '../lex/lexer.ts';
import { moduleNamed } from './names.ts';
import type { Reader } from './reader.ts';

const literalOf = ({ parts }: Token): string => (typeof parts?.[0] === 'string' ? parts[0] : '');

/** Binds the names that an import statement brings in. Returns whether there was one. */
export function readImport(reader: Reader): boolean {
  const { token, grammar } = reader;
  if (!grammar.keywords.has(token.text) && (token.text !== 'import' || /^[(.:]$/.test(reader.peek(1).text)))
    return false;
  if (grammar.family === 'python') readPython(reader);
  else if (grammar.family === 'javascript') readJavaScript(reader);
  else if (grammar.family === 'go') readGo(reader);
  else if (grammar.family === 'java' || grammar.family === 'php') readQualified(reader);
  return reader.token !== token;
}

function bind({ scopes, last }: Reader, name: string, path: string): void {
  scopes.set(name, moduleNamed(path, last));
}

function readDotted(reader: Reader): string {
  let path = '';
  while (
    reader.token.text[0] === '.' ||
    (reader.token.kind === 'name' && (path === '' || path.endsWith('.')) && reader.token.text !== 'import')
  )
    path += reader.take().text;
  return path;
}

function readPython(reader: Reader): void {
  const module = reader.accept('from') ? `${readDotted(reader)}.` : '';
  if (!reader.accept('import')) return;
  const isBracketed = reader.accept('(');
  do {
    const path = readDotted(reader);
    if (reader.accept('as')) bind(reader, reader.take().text, module + path);
    else if (module && path) bind(reader, path, module + path);
  } while (reader.accept(','));
  if (isBracketed) reader.accept(')');
}

function readJavaScript(reader: Reader): void {
  const imported: [local: string, member: string][] = [];
  let inBraces = false;
  reader.index++;
  // TypeScript's `import name = require(…)` is read as an assignment.
  if (reader.peek(1).text === '=') return;
  for (let { token } = reader; token.kind === 'name' || /^[{},*]$/.test(token.text); { token } = reader) {
    reader.index++;
    if (token.kind !== 'name') inBraces = token.text === '{' || (inBraces && token.text !== '}');
    else if (token.text === 'as') imported.push([reader.take().text, inBraces ? (imported.pop()?.[1] ?? '') : '']);
    else if (inBraces || token.text !== 'from')
      imported.push([token.text, inBraces && token.text !== 'default' ? `.${token.text}` : '']);
  }
  if (reader.token.kind !== 'string') return;
  const module = literalOf(reader.take());
  for (const [local, member] of imported) bind(reader, local, module + member);
}

function readGo(reader: Reader): void {
  reader.index++;
  const isBracketed = reader.accept('(');
  do {
    const alias = reader.token.kind === 'string' || reader.peek(1).kind !== 'string' ? undefined : reader.take().text;
    if (reader.token.kind !== 'string') break;
    const path = literalOf(reader.take()).replace(/[/.]v\d+$/, '');
    bind(reader, alias ?? path.slice(path.lastIndexOf('/') + 1), path);
  } while (isBracketed);
  if (isBracketed) reader.accept(')');
}

/** Java's `import static a.B.c`, and PHP's `use function a as b`. */
function readQualified(reader: Reader): void {
  reader.index++;
  const isMember = reader.accept('static') || reader.accept('function');
  const path = readDotted(reader);
  if (reader.accept('as')) bind(reader, reader.take().text, path.slice(path.lastIndexOf('\\') + 1));
  else if (isMember) bind(reader, path.slice(path.lastIndexOf('.') + 1), path);
}
