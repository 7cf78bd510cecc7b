"""What turns the kernels into machine code, and hands them their memory."""
