npm install --prefix "$scratch/conformance" --ignore-scripts \
  @modelcontextprotocol/conformance@0.2.0-alpha.12 "node-linux-$(node -p process.arch)@22"
export SALLYPORT_TEST_CONFORMANCE="$scratch/conformance"
