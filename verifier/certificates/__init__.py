"""A proof in other systems' languages. Only parsed expressions are written out, never the user's own text."""
