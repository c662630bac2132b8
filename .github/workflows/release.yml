# Packs the programs for each platform when a version is tagged, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # Otherwise a player would need Visual C++'s runtime.
      - if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: scripts/package ${{ runner.os == 'Linux' && 'linux' || '' }}
      - name: Run the packed programs
        run: |
          mkdir unpacked
          if [[ $RUNNER_OS == Windows ]]; then 7z x -ounpacked dist/*.zip; else tar -xzf dist/*.tar.gz -C unpacked; fi
          cd unpacked/*/
          ./slipframe-lab replay verify ../../tests/golden/*.slip
          ./slipframe-signaling --version
          ./slipframe-league --version
          ./slipframe --version
      - name: Start them on the oldest systems
        if: runner.os == 'Linux'
        run: |
          for image in ubuntu:22.04 debian:12; do
            docker run --rm -v "$PWD/unpacked:/unpacked:ro" "$image" bash -ec '
              apt-get update -qq && apt-get install -y -qq libasound2 libudev1 libwayland-client0
              for program in "" -lab -signaling -league; do /unpacked/*/slipframe$program --version; done'
          done
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist/*

  containers:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - name: Build and run both servers' images
        run: |
          for server in signaling league; do
            docker build -f packaging/Containerfile --target "$server" -t "slipframe-$server" .
            docker run --rm "slipframe-$server" --version
          done

  draft:
    needs: [package, containers]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*.tar.gz ./*.zip
        env:
          GH_TOKEN: ${{ github.token }}
