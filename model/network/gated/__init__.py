"""What ``ours`` adds to the V1-MT network: a fine stage, a gate, and pursuit."""
