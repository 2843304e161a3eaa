BREAK: int
USES: int
LINE: int
