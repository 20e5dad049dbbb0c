import { randomUUID } from 'node:crypto';

const nameAt = (folder) => folder.slice(folder.lastIndexOf('node_modules/') + 'node_modules/'.length);

/** Where Node would find a name from this folder. */
function folderOf(name, from, { packages }) {
  for (let folder = from; ; folder = folder.replace(/\/?node_modules\/(?:@[^/]+\/)?[^/]+$/, '')) {
    const candidate = `${folder}${folder && '/'}node_modules/${name}`;
    if (packages[candidate]) return candidate;
    if (folder === '') return undefined;
  }
}

function neededBy(folder, lock) {
  const {
    dependencies,
    optionalDependencies,
    peerDependencies = {},
    peerDependenciesMeta = {},
  } = lock.packages[folder];
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  const names = [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers];
  return names.flatMap((name) => folderOf(name, folder, lock) ?? []);
}

/** The folders of what a user's install holds, and of the libraries copied into our bundles, which npm calls dev. */
export function shippedPackages(lock, bundled) {
  const folders = new Set(neededBy('', lock));
  for (const folder of folders) for (const needed of neededBy(folder, lock)) folders.add(needed);
  return new Set([...folders, ...bundled].sort());
}

function componentOf(name, { version, license, integrity, optional }) {
  const purl = `pkg:npm/${name.replace(/^@/, '%40')}@${encodeURIComponent(version)}`;
  const sha512 = /sha512-(\S+)/.exec(integrity ?? '')?.[1];
  return {
    type: 'library',
    'bom-ref': purl,
    name,
    version,
    purl,
    scope: optional ? 'optional' : 'required',
    ...(license && { licenses: [{ expression: license }] }),
    ...(sha512 && { hashes: [{ alg: 'SHA-512', content: Buffer.from(sha512, 'base64').toString('hex') }] }),
  };
}

export function sbomOf(lock, shipped) {
  const componentAt = (folder) => componentOf(lock.packages[folder].name ?? nameAt(folder), lock.packages[folder]);
  const refsOf = (folders) => [...new Set(folders.map((folder) => componentAt(folder).purl))];
  // One version may be installed in several folders.
  const folders = [...new Map([...shipped].map((folder) => [componentAt(folder).purl, folder])).values()];
  const needed = (folder) => neededBy(folder, lock).filter((each) => shipped.has(each));
  const installed = shippedPackages(lock, []);
  const direct = [...needed(''), ...[...shipped].filter((folder) => !installed.has(folder))];
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: { timestamp: new Date().toISOString(), component: componentAt('') },
    components: folders.map(componentAt),
    dependencies: ['', ...folders].map((folder) => ({
      ref: componentAt(folder).purl,
      dependsOn: refsOf(folder === '' ? direct : needed(folder)),
    })),
  };
}
