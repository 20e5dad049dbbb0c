npm install --prefix "$scratch/agentos" --ignore-scripts --omit=optional --legacy-peer-deps @framers/agentos@0.9.164
export SALLYPORT_TEST_AGENTOS="$scratch/agentos"
