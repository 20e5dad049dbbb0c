import { resolve } from 'node:path';
import { type Dialect, dialectNamed } from '../../inspect/sql/dialects.ts';
import type { Catalog } from '../../inspect/sql/model/catalog.ts';
import { sqlName } from '../../inspect/sql/model/naming.ts';
import type { SqlDatasource } from '../../policy/sections/sql.ts';
import { ToolError } from '../tool.ts';
import type { SqlDriver } from './driver.ts';
import { embeddedDriver } from './drivers/embedded.ts';
import { mysqlDriver } from './drivers/mysql.ts';
import { postgresDriver } from './drivers/postgres.ts';

const family = (dialect: Dialect | undefined): Dialect | undefined => (dialect === 'redshift' ? 'postgresql' : dialect);

/** Picks the built-in driver. It opens no connection, and no message holds any part of a URL. */
export function driverFor(datasource: SqlDatasource, dialect: Dialect, catalog: Catalog | undefined): SqlDriver {
  const { path, url, urlEnv } = datasource;
  const place = path ?? url ?? process.env[urlEnv ?? '']?.trim();
  if (!/^(postgresql|redshift|mysql|sqlite|duckdb)$/.test(dialect))
    throw new ToolError(
      'driver',
      `There is no built-in driver for ${dialect}. Pass your own to openSql, or guard its MCP server with the proxy.`,
    );
  if (!place)
    throw new ToolError(
      'connection',
      urlEnv ? `The variable ${urlEnv} is not set.` : 'The datasource has no path, url or urlEnv.',
    );
  // A table without a qualifier must be the one that the model pass took it for.
  const schema = catalog?.schema.length ? sqlName(catalog.schema.slice(-1), dialect) : undefined;
  const scheme = /^([a-z]\w+)(?:\+\w+)?:\/\//i.exec(place)?.[1];
  if (dialect === 'sqlite' || dialect === 'duckdb') {
    if (scheme || place.startsWith('md:'))
      throw new ToolError('connection', `A ${dialect} datasource is the path of a file, not a URL.`);
    return embeddedDriver(dialect, resolve(place), schema);
  }
  // The gate reads a statement as one engine would, so it must not be sent to another.
  if (family(dialectNamed(scheme)) !== family(dialect))
    throw new ToolError('connection', `The datasource's URL must start with ${family(dialect)}://.`);
  if (dialect === 'mysql') return mysqlDriver(place, schema);
  // `public` stays on the path for the functions of extensions.
  return postgresDriver(place, dialect === 'redshift', schema && `${schema}, public`);
}
