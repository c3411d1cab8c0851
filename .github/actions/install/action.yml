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
        python-version: "3.11"
    - shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: |
        pip install --constraint constraints.txt --editable ".$EXTRAS"
        python -m benchmark.fetch
