export default function NotFound() {
  return <h1 data-testid="not-found">404 Page not found</h1>
}
