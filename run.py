"""Run a command in this project's own environment, which is set up on first use. It needs Python alone.

python3 run.py ojskill demo
python3 run.py pytest
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BOOTSTRAP = ROOT / ".bootstrap"
SCRIPTS = BOOTSTRAP / ("Scripts" if os.name == "nt" else "bin")
# The locked h5py has wheels up to Python 3.14, and the last Numba for Intel Macs up to 3.13. uv finds or fetches one.
IS_INTEL_MAC = sys.platform == "darwin" and platform.machine() == "x86_64"
PYTHONS = os.environ.get("UV_PYTHON", ">=3.11,<3.14" if IS_INTEL_MAC else ">=3.11,<3.15")

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not any(SCRIPTS.glob("uv*")):
        venv.create(BOOTSTRAP, with_pip=True)
        subprocess.run([SCRIPTS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    # uv looks along PATH, which may lack the Python that runs this.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    sys.exit(
        subprocess.call([SCRIPTS / "uv", "run", "--frozen", "--python", PYTHONS, "--project", ROOT, *sys.argv[1:]])
    )
