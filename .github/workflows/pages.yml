# Publishes main on GitHub Pages. In the repository's settings, set the source of Pages to GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: |
            .tools
            target
          key: build-${{ hashFiles('Cargo.lock', 'scripts/tools.sh') }}
      - run: scripts/package site.tar.gz && tar -xzf site.tar.gz
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ndrange-lab

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
