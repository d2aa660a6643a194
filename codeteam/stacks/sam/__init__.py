"""AWS SAM, with neither Docker nor AWS. The handlers' own languages are checked by their own stacks."""

from codeteam.stacks.sam.stack import SamStack

STACK = SamStack
