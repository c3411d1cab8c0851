"""The render worker: the only code that imports bpy or Kubric, run as a child process.

Kubric imports TensorFlow and scikit-learn for file access and segmentation helpers that this
worker never calls. Empty stand-ins spare it 2 GB of packages and most of its start-up time.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

for _name in ("tensorflow", "sklearn", "sklearn.utils"):
    sys.modules[_name] = module_from_spec(ModuleSpec(_name, None))
