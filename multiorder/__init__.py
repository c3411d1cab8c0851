"""What every package needs: errors, the command line, safe writing, downloads and child processes."""
