# float32 to and from decimal text, without the GIL or the locale.

from libc.math cimport fabs, frexp, signbit
from libc.stdint cimport uint64_t

cdef enum:
    MOST_POWER = 90   # Past 10 ** +-90, any number of up to 19 digits is 0 or infinite as a float32.
    LONGEST_NUMBER = 17

cdef double powers_of_ten[MOST_POWER + 1]
for _power in range(<int>MOST_POWER + 1):
    powers_of_ten[_power] = float(f"1e{_power}")


cdef inline double scaled(double value, long power) noexcept nogil:
    if power < 0:
        return value / powers_of_ten[min(-power, <long>MOST_POWER)]
    return value * powers_of_ten[min(power, <long>MOST_POWER)]


cdef inline bint is_digit(unsigned char letter) noexcept nogil:
    return c"0" <= letter <= c"9"


cdef inline const unsigned char* read_number(const unsigned char* at, float* out) noexcept nogil:
    """Returns where the number ends, or NULL if there is none that a float32 can hold."""
    cdef bint negative = at[0] == c"-", fraction = False, any_digit = False, small
    cdef uint64_t digits = 0
    cdef long power = 0, exponent = 0
    at += negative or at[0] == c"+"
    while True:
        if is_digit(at[0]):
            any_digit = True
            if digits < 100000000000000000ULL:
                digits = 10 * digits + (at[0] - c"0")
                power -= fraction
            else:
                power += not fraction
        elif at[0] == c"." and not fraction:
            fraction = True
        else:
            break
        at += 1
    if any_digit and at[0] | 32 == c"e":
        small = at[1] == c"-"
        at += 1 + (small or at[1] == c"+")
        any_digit = is_digit(at[0])
        while is_digit(at[0]):
            exponent = min(10 * exponent + (at[0] - c"0"), 100000000)
            at += 1
        power += -exponent if small else exponent
    cdef double value = scaled(<double><long long>digits, power)
    if not any_digit or value > 3.4028235677973362e38:
        return NULL
    out[0] = value * (1 - 2 * negative)
    return at


cdef inline char* write_number(char* at, float number) noexcept nogil:
    """Write a finite number in few digits that read back as exactly it. Returns where it ends."""
    cdef double value = fabs(number), back
    cdef char text[12]
    cdef int twos, length = 0, power = 0, point, i, _
    cdef unsigned int digits = 0
    at[0] = c"-"
    at += signbit(number) != 0
    if value:
        frexp(value, &twos)
        power = <int>((twos - 1) * 0.30102999566 + 100) - 100  # log10(value), or one less
        power += scaled(value, -power) >= 10
        power -= 5
        for _ in range(3):  # Seven, eight and nine digits. Nine always do.
            power -= 1
            digits = <unsigned int>(scaled(value, -power) + 0.5)
            back = scaled(digits, power)
            # The margin keeps clear of ties, which readers round in different ways.
            if <float>(back * (1 - 1e-14)) == value and <float>(back * (1 + 1e-14)) == value:
                break
        while digits % 10 == 0:
            digits //= 10
            power += 1
    while digits or not length:
        text[length] = c"0" + digits % 10
        digits //= 10
        length += 1
    point = length + power  # Digits before the decimal point.
    power = 0
    if point < -3 or point > length:
        power, point = point - 1, 1
    for i in range(min(point - 1, 0), length):
        at[0] = text[length - 1 - i] if i >= 0 else c"0"
        at[1] = c"."
        at += 1 + (i == point - 1 and i < length - 1)
    if power:
        at[0], at[1] = c"e", c"-" if power < 0 else c"+"
        power = -power if power < 0 else power
        at[2], at[3] = c"0" + power // 10, c"0" + power % 10
        at += 4
    return at
