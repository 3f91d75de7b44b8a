"""The policy: its layout, network and decoder, and how it is trained, used to prove, and evaluated."""
