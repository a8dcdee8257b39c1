"""What everything is drawn with: styled text, cells, colours, wires and charts."""
