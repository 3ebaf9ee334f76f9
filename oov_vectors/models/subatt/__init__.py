"""SubAtt: Patel and Domeniconi (2023), attention over subwords and over contexts."""
