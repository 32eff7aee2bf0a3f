"""Runs a study with the Python package, and prints some of the first model's scores.

Usage: from_python.py STUDY FIELD…
"""

import sys

import outsample

if __name__ == "__main__":
    model = outsample.Study.from_toml(sys.argv[1]).run(outputs=[]).summary["models"][0]
    for field in sys.argv[2:]:
        part, _, name = field.rpartition(".")
        print((model[part] if part else model)[name])
