import type { Family } from '../invocation.ts';
import { destroys, harmless, printsCredential, table } from '../table.ts';
import { byFirstVerb, transfersObjects } from './cloud-verbs.ts';

export const azure: Family = {
  programs: {
    az: table(
      { valued: '-g --resource-group -n --name -o --output --query --subscription -l --location -m --method' },
      {
        'keyvault secret show|download': printsCredential('a secret from Key Vault'),
        'account get-access-token': printsCredential('an Azure token'),
        '... keys|credential list|show': printsCredential('Azure access keys'),
        '... show-connection-string': printsCredential('an Azure connection string'),
        'rest -m|--method=delete': destroys('cloud', 'delete a resource through the Azure API'),
        'account|config|configure|extension|bicep|login|logout|upgrade|repos|boards': harmless,
        '': byFirstVerb,
      },
    ),
    azcopy: table(
      {},
      { 'remove|rm': destroys('cloud', 'delete blobs'), 'copy|cp|sync': transfersObjects('--delete-destination') },
    ),
  },
  examples: {
    stops: [
      'az group delete -n prod --yes',
      'az storage blob delete-batch -s uploads',
      'az keyvault purge -n vault',
      'az deployment group create -g prod -f main.bicep',
      'az keyvault secret show -n db --vault-name v',
      'azcopy remove https://example.org/c --recursive',
    ],
    passes: [
      'az group list',
      'az account set -s dev',
      'az deployment group what-if -g prod -f main.bicep',
      'az vm delete --help',
      'az webapp log tail -n web',
    ],
  },
};
