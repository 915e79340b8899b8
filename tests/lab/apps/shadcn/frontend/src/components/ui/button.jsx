const LOOK = "inline-flex border disabled:opacity-50 aria-invalid:border-destructive";

export const Button = ({ lit, ...props }) => <button type="button" className={`${LOOK} ${lit ? "bg-primary" : ""}`} {...props} />;
