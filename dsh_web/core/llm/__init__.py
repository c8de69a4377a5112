"""The one model client, for the diary, consultations and chat."""
