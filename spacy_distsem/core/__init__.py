"""What every room needs: errors, defaults, results, storage and parallel work."""
