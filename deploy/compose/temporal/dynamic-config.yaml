# The embedded server's settings, which shorten the time from one activity to the next.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
