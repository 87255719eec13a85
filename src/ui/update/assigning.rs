//! Reading a table again, with the columns that the user has assigned.

use crate::import::Opened;
use crate::platform;
use crate::ui::action::{ColumnsAction, Dialog};
use crate::ui::column_form::ColumnForm;
use crate::ui::state::{LoadPurpose, LoadRequest, WindowState};

impl WindowState {
    pub(super) fn assign_columns(&mut self, action: ColumnsAction) {
        match action {
            ColumnsAction::Edit(form) => {
                self.dialogs.column_form = Some(form);
                self.dialogs.show(Some(Dialog::Columns));
            }
            ColumnsAction::Read(form) => self.read_with_columns(&form),
        }
    }

    fn read_with_columns(&mut self, form: &ColumnForm) {
        // A table in an archive has a path below that of the archive.
        let file = form.path.ancestors().find(|path| platform::is_file(path));
        let file = file.unwrap_or(&form.path).to_owned();

        let mut request = LoadRequest::new(vec![file], LoadPurpose::AssignedTable);
        request.options.columns = vec![form.to_option()];
        self.loader.load(request);
    }

    pub(super) fn receive_assigned_table(&mut self, request: &LoadRequest, opened: Opened) {
        let columns = &request.options.columns;
        let Some(path) = columns.first().and_then(|own| own.file.as_deref()) else {
            return;
        };

        if self.document.put_table(path, opened) {
            self.settings.remember(&request.paths[0]);
            self.notices.ask_questions_again();
        }
    }
}
