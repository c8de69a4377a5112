"""The model behind the senses: a pure function of a log and a time, with no Django, clock or I/O.

Times are seconds since the epoch, and durations are minutes.
"""
