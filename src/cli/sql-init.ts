import { writeFileSync } from 'node:fs';
import { Document, isMap, isScalar, visit } from 'yaml';
import { SallyportError, systemCode } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import { openGate } from '../gate/create-gate.ts';
import { readMachine } from '../gate/machine.ts';
import type { SqlModel } from '../inspect/sql/model/model.ts';
import { Executor } from '../tools/sql/executor.ts';
import { gateOptionsFor, reportFailure, type SourceOptions } from './sql-source.ts';
import { print, warn } from './terminal.ts';

const HEADING = ' A query may read only what is listed here. Delete each table and column that must stay unseen.';
const SENSITIVE = /passw|secret|token|api_?key|(^|_)(ssn|salary|iban|cvv|dob)($|_)|birth|card_?(no|num)|e_?mail|phone/i;

export async function initModel(options: SourceOptions & { output?: string }): Promise<number> {
  const { policy } = await openGate(gateOptionsFor(options), 'sql');
  const executor = new Executor(policy.document);
  try {
    const model = await executor.draft(options.datasource, { user: readMachine().user });
    const count = Object.keys(model.tables).length;
    if (count === 0) throw new SallyportError('usage', 'The database has no table that this connection may read.');
    const text = options.json ? JSON.stringify(model, null, 2) : asYaml(model);
    if (options.output === undefined) print(text.split('\n').map(printable).join('\n'));
    else {
      writeNew(options.output, `${text}\n`);
      warn(
        `Wrote ${count} ${count === 1 ? 'table' : 'tables'} to ${options.output}. Delete what must stay unseen, then name the file as a datasource's model.`,
      );
    }
    return 0;
  } catch (error) {
    return reportFailure(error, options.json);
  } finally {
    await executor.close();
  }
}

/** A column takes one line, so that deleting the line hides it. */
function asYaml(model: SqlModel): string {
  const document = new Document(model, { aliasDuplicateObjects: false });
  document.commentBefore = HEADING;
  const COLUMN_DEPTH = 8;
  visit(document, {
    Pair(_, { key, value }, path) {
      if (path.length !== COLUMN_DEPTH || !isMap(value)) return;
      value.flow = true;
      if (isScalar(key) && SENSITIVE.test(String(key.value))) value.comment = ' may be sensitive';
    },
  });
  return document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true }).trimEnd();
}

function writeNew(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    const code = systemCode(error);
    throw new SallyportError(
      'usage',
      code === 'EEXIST'
        ? `${file} exists, and a new draft would expose what it leaves out. Choose another name.`
        : `${file} cannot be written (${code}).`,
    );
  }
}
