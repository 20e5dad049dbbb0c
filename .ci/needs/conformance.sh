npm install --prefix "$scratch/conformance" --ignore-scripts @modelcontextprotocol/conformance@0.2.0-alpha.12
export SALLYPORT_TEST_CONFORMANCE="$scratch/conformance"

# The suite needs Node 22. A repackaged one from npm is the last resort.
if [ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ]; then
  SALLYPORT_TEST_NODE_22=$(command -v node)
elif command -v micromamba >/dev/null && micromamba create -q -y -p "$scratch/node" -c conda-forge nodejs=22; then
  SALLYPORT_TEST_NODE_22="$scratch/node/bin/node"
else
  npm install --prefix "$scratch/node" --ignore-scripts "node-linux-$(node -p process.arch)@22"
  SALLYPORT_TEST_NODE_22="$scratch/node/node_modules/.bin/node"
fi
export SALLYPORT_TEST_NODE_22
