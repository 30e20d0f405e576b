"""Rebuild the chart library and its licence notices: `python scripts/build_vega.py`. Needs Node.js and npm."""

import json
import subprocess
import tempfile
from pathlib import Path

PACKAGES = ("vega@6.4.0", "vega-lite@6.4.3", "vega-embed@7.5.0", "esbuild@0.28.2")
INLINED = ("fast-json-patch", "semver", "tslib")  # by vega-embed's own build, where esbuild cannot see them
ENTRY = 'import embed from "vega-embed"; globalThis.vegaEmbed = embed;'
VENDOR = Path(__file__).resolve().parents[1] / "src" / "ojskill" / "static" / "vendor"


def notice(package: Path) -> str:
    about = json.loads((package / "package.json").read_text("utf-8"))
    licence = next(path for path in sorted(package.iterdir()) if path.name.upper().startswith("LICEN"))
    return f"{about['name']} {about['version']} ({about['license']})\n\n{licence.read_text('utf-8').strip()}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "entry.js").write_text(ENTRY)
        subprocess.run(["npm", "install", "--prefix", name, "--ignore-scripts", *PACKAGES], check=True)
        options = ["--bundle", "--minify", "--legal-comments=none", "--metafile=meta.json", "--outfile=vega.js"]
        subprocess.run([folder / "node_modules/.bin/esbuild", "entry.js", *options], cwd=folder, check=True)

        script = (folder / "vega.js").read_text("utf-8")
        if "</script" in script.lower() or "<!--" in script:
            raise SystemExit("The bundle holds markup that would end or hide an inline script.")
        sources = json.loads((folder / "meta.json").read_text())["inputs"].keys() - {"entry.js"}
        packages = sorted({source.split("/")[1] for source in sources}.union(INLINED))
        notices = f"\n{'-' * 80}\n\n".join(notice(folder / "node_modules" / package) for package in packages)
    (VENDOR / "vega.js").write_text(script, "utf-8")
    (VENDOR / "LICENSES.txt").write_text(notices, "utf-8")


if __name__ == "__main__":
    main()
