name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable && rustup target add wasm32-unknown-unknown
      - uses: actions/cache@v4
        with:
          path: ~/.cache/heapglass
          key: tools-${{ hashFiles('crates/xtask/src/toolchain.rs') }}
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist/heapglass-site.zip

  program:
    needs: site
    strategy:
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: site
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo xtask package --site heapglass-site.zip
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.system }}
          path: target/heapglass-*.zip

  publish:
    needs: program
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum heapglass-*.zip > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" heapglass-*.zip SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
