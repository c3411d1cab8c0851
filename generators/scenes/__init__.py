"""Kubric scenes of diffuse and non-diffuse objects. Only ``worker`` imports bpy or Kubric."""
