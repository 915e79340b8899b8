import { X } from "lucide-react";
import { AlertDialog, Dialog as Radix } from "radix-ui";
import { Button } from "./button";

const PANEL = "fixed top-10 grid bg-popover border";

export const Dialog = ({ title, onClose, children }) => (
  <Radix.Root open onOpenChange={onClose}>
    <Radix.Portal>
      <Radix.Overlay className="fixed inset-0" />
      <Radix.Content className={PANEL} aria-describedby={undefined}>
        <Radix.Title>{title}</Radix.Title>
        {children}
        <Radix.Close>
          <X />
          <span className="sr-only">Close</span>
        </Radix.Close>
      </Radix.Content>
    </Radix.Portal>
  </Radix.Root>
);

export const Question = ({ text, onClose, onAgree }) => (
  <AlertDialog.Root open onOpenChange={onClose}>
    <AlertDialog.Portal>
      <AlertDialog.Overlay className="fixed inset-0" />
      <AlertDialog.Content className={PANEL}>
        <AlertDialog.Title>Are you sure?</AlertDialog.Title>
        <AlertDialog.Description>{text}</AlertDialog.Description>
        <AlertDialog.Cancel asChild>
          <Button>Cancel</Button>
        </AlertDialog.Cancel>
        <AlertDialog.Action asChild>
          <Button onClick={onAgree}>Continue</Button>
        </AlertDialog.Action>
      </AlertDialog.Content>
    </AlertDialog.Portal>
  </AlertDialog.Root>
);
