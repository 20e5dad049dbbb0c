npm install --prefix "$scratch/gemini" --ignore-scripts @google/gemini-cli@0.72.0
export SALLYPORT_TEST_GEMINI="$scratch/gemini/node_modules/.bin/gemini"
