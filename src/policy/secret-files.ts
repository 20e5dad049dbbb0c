/** Which files hold credentials. Paths arrive in lower case, and may be globs. */

const ENV_FILE = /^\.env([.*_-].*)?$|^\.en?\*$|\.env$|^\.envrc$|^\.dev\.vars$/;
const TEMPLATE =
  /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema|skel|pub|public|enc|encrypted|sops|gpg|age|vault)([._-]|$)/;
const KEY_FILE =
  /^id_(rsa|dsa|ecdsa|ed25519|\*)[\w*-]*$|\.(key|p8|p12|pfx|jks|keystore|ppk|kdbx|keytab|tfstate|tfstate\.backup)$|^ssh_host_\w+_key$/;
const CERTIFICATE = /cert|chain|crt|csr|crl|dhparam|bundle|(^|[._-])(ca|root)s?([._-]|$)|^(root)?ca|pubkey/;
const CREDENTIAL_FILE =
  /^[._]netrc$|^\.(pgpass|pypirc|git-credentials|htpasswd|vault-token|s3cfg|boto|my\.cnf|mylogin\.cnf|terraformrc|secrets?)$|^\.?(secrets?|credentials)\.(ya?ml|json|toml|env|tfvars)$|^(service[_-]?account|client_secret|application_default_credentials)[\w.*-]*\.json$|-adminsdk-[\w-]*\.json$|^kubeconfig(\.ya?ml)?$|^wallet\.dat$/;
const CREDENTIAL_FOLDER =
  /\/(\.ssh|\.gnupg|\.aws|\.azure|\.password-store|\.config\/(gcloud|op|sops\/age)|library\/keychains|\.local\/share\/keyrings|etc\/ssl\/private|run\/secrets)(\/|$)/;
const HARMLESS_IN_FOLDER =
  /\.pub$|\/(known_hosts[.\w]*|authorized_keys2?|config|allowed_signers|[\w-]+\.conf|azureprofile\.json|namespace|ca\.crt)$|\/(configurations|logs|config\.d)\//;
const CREDENTIAL_PATH =
  /\/(\.kube\/config|\.docker\/config\.json|\.config\/(gh\/hosts\.yml|hub|glab-cli\/config\.yml|rclone\/rclone\.conf|doctl\/config\.yaml|git\/credentials)|\.(cargo|gem)\/credentials(\.toml)?|\.terraform\.d\/credentials\.tfrc\.json|\.codex\/auth\.json|\.gemini\/oauth_creds\.json|\.fly\/config\.yml|(hugging|\.hugging)face\/token|login data|logins\.json|key4\.db|cookies\.sqlite)$|^(\/private)?\/etc\/(g?shadow-?|master\.passwd|kubernetes\/admin\.conf)$|^\/proc\/[^/]+\/environ$/;

/** Folders that hold credentials among other things, so that reading all of one reads them too. */
export const HOLDS_CREDENTIALS = /\/(\.kube|\.docker|\.config|\.config\/gh)$/;

export function isEnvFile(path: string): boolean {
  return ENV_FILE.test(path.slice(path.lastIndexOf('/') + 1));
}

/** Most files that an agent reads. Only the folder that one is in can make it a secret. */
const SOURCE_FILE = /\.(md|[cm]?[jt]s|py)$/;

export function isWellKnownSecret(path: string, home: string): boolean {
  if (SOURCE_FILE.test(path)) return CREDENTIAL_FOLDER.test(path) && !HARMLESS_IN_FOLDER.test(path);
  if (CREDENTIAL_PATH.test(path)) return true;
  if (CREDENTIAL_FOLDER.test(path)) return !HARMLESS_IN_FOLDER.test(path);
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (name === '.npmrc' || name === '.yarnrc.yml') return path === `${home}/${name}`;
  const isPrivatePem = name.endsWith('.pem') && (!CERTIFICATE.test(name) || /(^|[._-])(priv\w*|key)[._-]/.test(name));
  return (
    (isPrivatePem || ENV_FILE.test(name) || KEY_FILE.test(name) || CREDENTIAL_FILE.test(name)) && !TEMPLATE.test(name)
  );
}
