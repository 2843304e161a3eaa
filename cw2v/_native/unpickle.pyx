# cython: boundscheck=True, wraparound=True
"""Parses a pickle of protocol 2 to 5 into inert values. Nothing is imported, called or even hashed.

Python's own unpickler can be kept from importing, but it still hashes keys, and a nested tuple makes that overflow the
stack or take for ever.
"""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeLatin1, PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint64_t

import struct

cdef Py_ssize_t BLOCK = 1 << 18, LONGEST_NAME = 1000


@cython.final
@cython.trashcan(True)
cdef class Node:
    """What a pickle would have made: a class or function by name, the result of calling one, a dict or a set."""

    cdef readonly str name
    """Of the class or function, with its module. It is "dict" or "set" for those, and "" if it has none."""
    cdef public object arguments, state
    cdef public list items
    """Whatever was added to it. A mapping's keys and values alternate."""


cdef Node node(str name, arguments=None, list items=None):
    cdef Node made = Node.__new__(Node)
    made.name, made.arguments, made.items = name, arguments, items
    return made


cdef Node named(module, name):
    if type(module) is not str or type(name) is not str or len(module) + len(name) > LONGEST_NAME:
        raise ValueError("a class has no proper name")
    return node(f"{module}.{name}")


cdef Node called(function, arguments):
    return node((<Node>function).name if type(function) is Node else "", arguments)


cdef add(target, list items):
    if type(target) is list:
        (<list>target).extend(items)
    elif type(target) is not Node:
        raise ValueError("items are added to what cannot hold them")
    elif (<Node>target).items is None:
        (<Node>target).items = items
    else:
        (<Node>target).items.extend(items)


@cython.final
cdef class Parser:
    cdef object stream
    cdef bytes block
    cdef Py_ssize_t at
    cdef int64_t most_bytes, steps_left
    cdef readonly int64_t bytes_read
    cdef list stack, marks, memo

    def __cinit__(self, stream, most_bytes, most_steps):
        self.stream, self.most_bytes, self.steps_left = stream, most_bytes, most_steps
        self.block, self.stack, self.marks, self.memo = b"", [], [], []

    cdef bytes read(self, uint64_t wanted):
        cdef bytes data = self.stream.read(wanted)
        self.bytes_read += len(data)
        if self.bytes_read > self.most_bytes:
            raise ValueError("it unpacks to more than its size or the free memory allows")
        return data

    cdef check_room(self, uint64_t length):
        if length > <uint64_t>(self.most_bytes - self.bytes_read + len(self.block) - self.at):
            raise ValueError("it is cut, or a length in it is more than its size or the free memory allows")

    cdef const char* take(self, uint64_t length) except NULL:
        """The next bytes, which last until the next call."""
        if length > <uint64_t>(len(self.block) - self.at):
            self.check_room(length)
            self.block, self.at = self.block[self.at:] + self.read(max(length, <uint64_t>BLOCK)), 0
            if length > <uint64_t>len(self.block):
                raise ValueError("it ends early")
        self.at += length
        return <const char*>self.block + self.at - length

    cdef uint64_t number(self, int width) except? 0xFFFF:
        cdef const unsigned char* data = <const unsigned char*>self.take(width)
        cdef uint64_t value = 0
        cdef int i
        for i in range(width):
            value |= <uint64_t>data[i] << 8 * i
        return value

    cdef binary(self, uint64_t length):
        """A long one is a bytearray, so that a matrix can use it without a copy."""
        if length <= <uint64_t>BLOCK:
            return self.take(length)[:length]
        self.check_room(length)
        data = bytearray()
        while <uint64_t>len(data) < length:
            part = min(BLOCK, <Py_ssize_t>length - len(data))
            data += self.take(part)[:part]
        return data

    cdef str text(self, uint64_t length):
        return PyUnicode_DecodeUTF8(self.take(length), length, "surrogatepass")

    cdef str old_text(self, uint64_t length):
        """Python 2's str, as gensim decodes it."""
        return PyUnicode_DecodeLatin1(self.take(length), length, NULL)

    cdef str line(self):
        data = bytearray()
        while len(data) <= LONGEST_NAME and (byte := self.number(1)) != 10:
            data.append(byte)
        return data.decode()

    cdef list since(self, Py_ssize_t start):
        if not 0 <= start <= len(self.stack):
            raise ValueError("a value is missing")
        items = self.stack[start:]
        del self.stack[start:]
        return items

    cdef list last(self, Py_ssize_t count):
        return self.since(len(self.stack) - count)

    cdef list marked(self):
        return self.since(self.marks.pop())

    cdef remember(self, uint64_t place):
        if place == 1 and not self.memo:  # Python 2 counts from 1.
            self.memo.append(None)
        if place != <uint64_t>len(self.memo):
            raise ValueError("its memo is out of order")
        self.memo.append(self.stack[-1])

    def parse(self):
        """The pickle's value. Damage raises ValueError or IndexError."""
        cdef list stack = self.stack, items
        cdef unsigned char code
        while True:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise ValueError("it has more parts than its size or the free memory allows")
            code = self.take(1)[0]
            if code == 0x94:  # MEMOIZE
                self.memo.append(stack[-1])
            elif code in b"qr":  # BINPUT, LONG_BINPUT
                self.remember(self.number(1 if code == b"q" else 4))
            elif code in b"hj":  # BINGET, LONG_BINGET
                stack.append(self.memo[self.number(1 if code == b"h" else 4)])
            elif code in (0x8C, b"X", 0x8D):  # SHORT_BINUNICODE, BINUNICODE, BINUNICODE8
                stack.append(self.text(self.number(1 if code == 0x8C else 4 if code == b"X" else 8)))
            elif code in (b"C", b"B", 0x8E, 0x96):  # SHORT_BINBYTES, BINBYTES, BINBYTES8, BYTEARRAY8
                stack.append(self.binary(self.number(1 if code == b"C" else 4 if code == b"B" else 8)))
            elif code in b"UT":  # SHORT_BINSTRING, BINSTRING
                stack.append(self.old_text(self.number(1 if code == b"U" else 4)))
            elif code in b"KM":  # BININT1, BININT2
                stack.append(self.number(1 if code == b"K" else 2))
            elif code == b"J":  # BININT
                stack.append(<int32_t>self.number(4))
            elif code in (0x8A, 0x8B):  # LONG1, LONG4
                stack.append(int.from_bytes(self.binary(self.number(1 if code == 0x8A else 4)), "little", signed=True))
            elif code == b"I":  # INT, in which Python 2 wrote those of over 32 bits
                stack.append(int(self.line()))
            elif code == b"G":  # BINFLOAT
                stack.append(struct.unpack(">d", self.binary(8))[0])
            elif code == b"N":  # NONE
                stack.append(None)
            elif code in (0x88, 0x89):  # NEWTRUE, NEWFALSE
                stack.append(code == 0x88)
            elif code == b"(":  # MARK
                self.marks.append(len(stack))
            elif code in (b")", 0x85, 0x86, 0x87):  # EMPTY_TUPLE, TUPLE1, TUPLE2, TUPLE3
                stack.append(tuple(self.last(0 if code == b")" else code - 0x84)))
            elif code == b"t":  # TUPLE
                stack.append(tuple(self.marked()))
            elif code == b"]":  # EMPTY_LIST
                stack.append([])
            elif code in (b"}", 0x8F):  # EMPTY_DICT, EMPTY_SET
                stack.append(node("dict" if code == b"}" else "set"))
            elif code == 0x91:  # FROZENSET
                stack.append(node("set", None, self.marked()))
            elif code in b"as":  # APPEND, SETITEM
                items = self.last(1 if code == b"a" else 2)
                add(stack[-1], items)
            elif code in (b"e", b"u", 0x90):  # APPENDS, SETITEMS, ADDITEMS
                items = self.marked()
                add(stack[-1], items)
            elif code == b"c":  # GLOBAL
                module = self.line()
                stack.append(named(module, self.line()))
            elif code == 0x93:  # STACK_GLOBAL
                items = self.last(2)
                stack.append(named(items[0], items[1]))
            elif code in (b"R", 0x81, 0x92):  # REDUCE, NEWOBJ, NEWOBJ_EX
                items = self.last(3 if code == 0x92 else 2)
                stack.append(called(items[0], items[1]))
            elif code == b"o":  # OBJ
                items = self.marked()
                stack.append(called(items[0], tuple(items[1:])))
            elif code == b"b":  # BUILD
                state = stack.pop()
                if type(stack[-1]) is not Node:
                    raise ValueError("a state is given to what cannot have one")
                (<Node>stack[-1]).state = state
            elif code == b"0":  # POP
                stack.pop()
            elif code == b"1":  # POP_MARK
                self.marked()
            elif code in (0x80, 0x95):  # PROTO, FRAME
                self.take(1 if code == 0x80 else 8)
            elif code == b".":  # STOP
                return stack.pop()
            else:
                raise ValueError(f"it has the pickle code {code:#04x}, which gensim does not write")
