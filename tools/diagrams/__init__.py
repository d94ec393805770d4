"""The book's diagrams: the code that draws them, and how a chapter asks for one."""
