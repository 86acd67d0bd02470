"""What one replica holds: service curves and replica rates."""
