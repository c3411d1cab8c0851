"""Pictures, video, flow files and the colours of flow."""
