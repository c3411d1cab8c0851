name: Install multiorder
description: Installs the package from the checkout, and fetches the human data.
inputs:
  extras:
    description: Such as [baselines].
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version-file: .python-version
    - shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: |
        pip install --constraint constraints.txt --editable ".$EXTRAS"
        if [[ $EXTRAS == *baselines* ]]; then
          pip install --constraint constraints.txt --no-deps --ignore-requires-python ptlflow
        fi
        python -m benchmark.fetch
