"""Opens any table as people save it, and reads its headers, dates, numbers and names."""
