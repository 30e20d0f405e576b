"""Run a command in this project's own environment, which is set up on first use. It needs Python alone.

python3 run.py ojskill demo
python3 run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BOOTSTRAP = ROOT / ".bootstrap"
SCRIPTS = BOOTSTRAP / ("Scripts" if os.name == "nt" else "bin")

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not any(SCRIPTS.glob("uv*")):
        venv.create(BOOTSTRAP, with_pip=True)
        subprocess.run([SCRIPTS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    sys.exit(subprocess.call([SCRIPTS / "uv", "run", "--frozen", "--project", ROOT, *sys.argv[1:]]))
